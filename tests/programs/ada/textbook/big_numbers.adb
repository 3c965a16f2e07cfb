-- Long integers, and numbers as arrays of digits on the heap.
with Ada.Text_IO; use Ada.Text_IO;

procedure Big_Numbers is
   Radix : constant := 10 ** 9;
   type Limb is range 0 .. Radix - 1;
   type Limbs is array (Natural range <>) of Limb;
   type Number is access Limbs;

   function "*" (N : Number; K : Positive) return Number is
      Result : constant Number := new Limbs (0 .. N'Last + 1);
      Carry  : Long_Integer := 0;
   begin
      for I in N'Range loop
         Carry := Carry + Long_Integer (N (I)) * Long_Integer (K);
         Result (I) := Limb (Carry rem Radix);
         Carry := Carry / Radix;
      end loop;
      Result (Result'Last) := Limb (Carry);
      if Carry = 0 then
         return new Limbs'(Result (N'Range));
      end if;
      return Result;
   end "*";

   procedure Put_Line (N : Number) is
   begin
      Put (Limb'Image (N (N'Last)));
      for I in reverse 0 .. N'Last - 1 loop
         Put (Long_Integer'Image (Long_Integer (N (I)) + Radix) (3 .. 11));
      end loop;
      New_Line;
   end Put_Line;

   Product : Number := new Limbs'(0 => 1);
   Plain   : Long_Long_Integer := 1;
begin
   for K in 1 .. 50 loop
      Product := Product * K;
   end loop;
   Put_Line (Product);
   Put_Line (Long_Integer'Image (Long_Integer'First) & Integer'Image (2 ** 100 / 2 ** 90 + 16#FF# + 2#1#E3));
   for K in Long_Long_Integer range 1 .. 50 loop
      Plain := Plain * K;
   end loop;
exception
   when Constraint_Error => Put_Line ("64 bits hold" & Long_Long_Integer'Image (Plain));
end Big_Numbers;
