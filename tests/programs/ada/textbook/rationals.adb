-- A private type with operators and deferred constants.
with Ada.Text_IO; use Ada.Text_IO;

procedure Rationals is
   package Fractions is
      type Rational is private;
      Zero, One : constant Rational;
      Zero_Denominator : exception;
      function "/" (N, D : Integer) return Rational;
      function "+" (L, R : Rational) return Rational;
      function "-" (R : Rational) return Rational;
      function "*" (L, R : Rational) return Rational;
      function "<" (L, R : Rational) return Boolean;
      function Image (R : Rational) return String;
   private
      type Rational is record
         Num : Integer := 0;
         Den : Positive := 1;
      end record;
      Zero : constant Rational := (0, 1);
      One  : constant Rational := (Num | Den => 1);
   end Fractions;

   package body Fractions is
      function Gcd (A, B : Natural) return Natural is
      begin
         if B = 0 then
            return A;
         end if;
         return Gcd (B, A rem B);
      end Gcd;

      function "/" (N, D : Integer) return Rational is
         G : constant Natural := Gcd (abs N, abs D);
      begin
         if D = 0 then
            raise Zero_Denominator;
         end if;
         return (N / G * (D / abs D), abs D / G);
      end "/";

      function "+" (L, R : Rational) return Rational is
      begin
         return (L.Num * R.Den + R.Num * L.Den) / (L.Den * R.Den);
      end "+";

      function "-" (R : Rational) return Rational is
      begin
         return (-R.Num, R.Den);
      end "-";

      function "*" (L, R : Rational) return Rational is
      begin
         return (L.Num * R.Num) / (L.Den * R.Den);
      end "*";

      function "<" (L, R : Rational) return Boolean is
      begin
         return L.Num * R.Den < R.Num * L.Den;
      end "<";

      function Image (R : Rational) return String is
         Below : constant String := Integer'Image (R.Den);
      begin
         return Integer'Image (R.Num) & '/' & Below (2 .. Below'Last);
      end Image;
   end Fractions;
   use Fractions;

   Sum : Rational;
begin
   Put_Line (Boolean'Image (Sum = Zero and -One < Zero));
   Put_Line (Image (Fractions."*" (R => 3 / (-4), L => 2 / 9)));
   for K in 1 .. 30 loop
      Sum := Sum + 1 / K;
      Put_Line (Image (Sum));
   end loop;
exception
   when Constraint_Error =>
      Put_Line ("the harmonic sum overflows");
      Sum := 1 / Boolean'Pos (Sum = One);
end Rationals;
