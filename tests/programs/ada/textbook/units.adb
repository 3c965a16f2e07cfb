-- Derived types keep quantities apart, and overloading brings them together.
with Ada.Text_IO; use Ada.Text_IO;

procedure Units is
   type Metres is new Float;
   type Seconds is new Float range 0.0 .. 3600.0;
   type Speed is new Float;
   type Colour is (Red, Amber, Green);
   type Signal is new Colour range Red .. Green;
   type Apples is new Integer range 0 .. 20;

   function "/" (D : Metres; T : Seconds) return Speed is
   begin
      return Speed (Float (D) / Float (T));
   end "/";

   function "+" (L, R : Apples) return Apples is
   begin
      return Apples (Integer'Min (Integer (L) + Integer (R), Integer (Apples'Last)));
   end "+";

   function Default return Metres is begin return 100.0; end Default;
   function Default return Seconds is begin return 9.58; end Default;
   function Default return Signal is begin return Amber; end Default;

   procedure Show (S : Speed) is begin Put_Line ("speed" & Speed'Image (S)); end Show;
   procedure Show (C : Colour) is begin Put_Line ("colour " & Colour'Image (C)); end Show;
   procedure Show (S : Signal; Blinks : Boolean := False) is
   begin
      Put_Line ("signal " & Signal'Image (S) & ' ' & Boolean'Image (Blinks));
   end Show;

   procedure Double (N : in out Integer) is begin N := 2 * N; end Double;

   Basket : Apples := 15 + 9;
begin
   Show (Default / Default);
   Show (Colour'(Red));
   Show (Green, Blinks => True);
   Show (C => Colour (Signal'Succ (Default)));
   Put_Line (Apples'Image (Basket));
   Basket := Basket - 13;
   loop
      Double (Integer (Basket));
      Put_Line (Apples'Image (Basket));
   end loop;
exception
   when Constraint_Error => Put_Line ("still" & Apples'Image (Basket));
end Units;
