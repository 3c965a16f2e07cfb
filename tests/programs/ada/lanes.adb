-- Checked arithmetic in loops that are done eight rounds at a time: each failure comes in the round
-- in which it is due, with the earlier rounds' stores made and no later one.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Lanes is
   type Vector is array (Integer range <>) of Integer;
   A, B : Vector (-3 .. 40);

   procedure Add (X : in out Vector; Y : Vector) is
   begin
      for I in X'Range loop X (I) := X (I) + Y (I); end loop;
   end Add;

   procedure Take (X : in out Vector; Y : Vector) is
   begin
      for I in reverse X'Range loop X (I) := X (I) - Y (I); end loop;
   end Take;

   procedure Scale (X : in out Vector; Y : Vector) is
   begin
      for I in X'Range loop X (I) := X (I) * Y (I); end loop;
   end Scale;

   function Sum (X : Vector; First : Integer) return Integer is
      Total : Integer := First;
   begin
      for I in X'Range loop Total := Total + X (I); end loop;
      return Total;
   end Sum;

   procedure Try (Kind, At_Index, Left, Right : Integer) is
      Changed : Integer := 0;
   begin
      for I in A'Range loop A (I) := 7; B (I) := 2; end loop;
      A (At_Index) := Left;
      B (At_Index) := Right;
      begin
         case Kind is
            when 1 => Add (A, B);
            when 2 => Take (A, B);
            when 3 => Scale (A, B);
            when others =>
               A (At_Index + 9) := -Left;
               Put (Sum (A, Right), 12);
         end case;
      exception
         when Constraint_Error => Put (" failed");
      end;
      for I in A'Range loop
         if A (I) /= 7 then Changed := Changed + 1; end if;
      end loop;
      Put (Changed, 4);
      Put (A (At_Index), 12);
      New_Line;
   end Try;
begin
   for Round in 0 .. 2 loop
      Try (1, Round * 11, Integer'Last - 1, Round);
      Try (1, Round * 11, Integer'First + 1, -Round);
      Try (2, Round * 11, Integer'Last - 1, -Round);
      Try (2, Round * 11, Integer'First + 1, Round);
      Try (3, Round * 11, 46_339 + Round, 46_341);
      Try (3, Round * 11, -65_536, 32_767 + Round);
      Try (4, Round * 11, Integer'Last - 150, 0);
      Try (4, Round * 11, 100_000_000, Integer'Last - 100_000_150);
   end loop;
end Lanes;
