-- Floating types, named numbers, conversions and images.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Float_Text_IO; use Ada.Float_Text_IO;

procedure Numerical_Methods is
   Pi     : constant := 3.14159_26535_89793;
   Two_Pi : constant := 2 * Pi;
   type Real is digits 12;
   type Probability is digits 4 range 0.0 .. 1.0;

   function Root (X : Real; Tolerance : Real := 1.0E-11) return Real is
      Guess : Real := Real'Max (X, 1.0);
   begin
      while abs (Guess ** 2 - X) > Tolerance * X loop
         Guess := 0.5 * (Guess + X / Guess);
      end loop;
      return Guess;
   end Root;

   function Sine (X : Long_Float) return Long_Float is
      Term, Sum : Long_Float := X;
   begin
      for K in 1 .. 20 loop
         Term := -Term * X * X / Long_Float (2 * K * (2 * K + 1));
         Sum := Sum + Term;
      end loop;
      return Sum;
   end Sine;

   P : Probability := 0.3;
   H : Float := -2.5;
begin
   for K in -2 .. 3 loop
      Put_Line (Real'Image (Root (10.0 ** K)));
   end loop;
   Put_Line (Long_Float'Image (Sine (Two_Pi / 8.0)) & Float'Image (Float'Last));
   while H < 3.0 loop
      Put (H, 3, 1, 0);
      Put (Integer'Image (Integer (H)));
      H := H + 1.0;
   end loop;
   New_Line (2);
   Put_Line (Float'Image (Float'Value ("-12.5e-1")) & Integer'Image (Integer (0.49999997 * H / 3.5)));
   loop
      Put_Line (Probability'Image (P));
      P := P * 1.75;
   end loop;
exception
   when Constraint_Error => Put_Line ("more than certain");
end Numerical_Methods;
