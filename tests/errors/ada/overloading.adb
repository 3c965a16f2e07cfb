with Ada.Text_IO; use Ada.Text_IO;

procedure Overloading is
   type Light is (Red, Green);
   type Paint is (Red, Blue);
   package Money is
      type Cents is range 0 .. 1000;
   end Money;
   procedure Show (L : Light) is begin null; end Show;
   procedure Show (P : Paint; Coats : Positive := 1) is begin null; end Show;
   Price : Money.Cents := 5;
   X : Float := 1;
begin
   Show (Red);
   Show (Green, Coats => 2);
   Put (42);
   New_Line (Lines => 2);
   Price := Price + 1;
   X := X * Integer'Last;
   Put_Lin ("typo");
   for C in Red .. Red loop
      null;
   end loop;
end Overloading;
