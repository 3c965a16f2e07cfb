-- Arithmetic on long numbers held as arrays of digits: pi by Machin's formula, and its square.
-- Input: number of four-digit groups.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Big_Numbers is
   Base : constant := 10_000;
   subtype Digit is Integer range 0 .. Base - 1;
   type Number is array (Natural range <>) of Digit;
   Groups : Positive;

   procedure Divide (N : in out Number; By : Positive) is
      Carry : Natural := 0;
   begin
      for I in N'Range loop
         Carry := Carry * Base + N (I);
         N (I) := Carry / By;
         Carry := Carry rem By;
      end loop;
   end Divide;

   procedure Add (Sum : in out Number; Term : Number; Sign : Integer) is
      Carry : Integer := 0;
   begin
      for I in reverse Sum'Range loop
         Carry := Carry + Sum (I) + Sign * Term (I);
         Sum (I) := Carry mod Base;
         Carry := (Carry - Sum (I)) / Base;
      end loop;
   end Add;

   function "*" (A, B : Number) return Number is
      Product : Number (A'Range);
      Column : Long_Integer := 0;
   begin
      for I in reverse Product'Range loop
         for J in 0 .. I loop
            Column := Column + Long_Integer (A (J) * B (I - J));
         end loop;
         Product (I) := Digit (Column mod Base);
         Column := Column / Base;
      end loop;
      return Product;
   end "*";

   -- Factor times the arc tangent of 1 / X.
   function Arc_Tangent (Factor, X : Positive) return Number is
      Zero : constant Number (0 .. Groups) := (others => 0);
      Sum, Power, Term : Number (0 .. Groups) := Zero;
      Odd : Positive := 1;
      Sign : Integer := 1;
   begin
      Power (0) := Factor;
      Divide (Power, X);
      while Power /= Zero loop
         Term := Power;
         Divide (Term, Odd);
         Add (Sum, Term, Sign);
         Divide (Power, X * X);
         Odd := Odd + 2;
         Sign := -Sign;
      end loop;
      return Sum;
   end Arc_Tangent;

   procedure Show (N : Number) is
      Hash : Natural := 0;
   begin
      for I in N'Range loop
         Hash := (Hash * 101 + N (I)) mod 10_000_019;
      end loop;
      Put (N (0), 0); Put (N (1), 5); Put (N (2), 5); Put (Hash); New_Line;
   end Show;
begin
   Get (Groups);
   declare
      Pi : Number := Arc_Tangent (16, 5);
   begin
      Add (Pi, Arc_Tangent (4, 239), -1);
      Show (Pi);
      Show (Pi * Pi);
   end;
end Big_Numbers;
