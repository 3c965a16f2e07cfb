-- Three sorts over slices of an unconstrained array.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Sorting is
   type Vector is array (Positive range <>) of Integer;

   procedure Swap (A, B : in out Integer) is
      Old : constant Integer := A;
   begin
      A := B;
      B := Old;
   end Swap;

   procedure Insertion (V : in out Vector) is
   begin
      for I in V'First + 1 .. V'Last loop
         for J in V'First .. I - 1 loop
            if V (I) < V (J) then
               V (J .. I) := V (I) & V (J .. I - 1);
               exit;
            end if;
         end loop;
      end loop;
   end Insertion;

   procedure Quick (V : in out Vector) is
      Split : Natural := V'First;
   begin
      if V'Length > 1 then
         for I in V'First + 1 .. V'Last loop
            if V (I) < V (V'First) then
               Split := Split + 1;
               Swap (V (I), V (Split));
            end if;
         end loop;
         Swap (V (V'First), V (Split));
         Quick (V (V'First .. Split - 1));
         Quick (V (Split + 1 .. V'Last));
      end if;
   end Quick;

   function Merge (A, B : Vector) return Vector is
   begin
      if A'Length = 0 or B'Length = 0 then
         return A & B;
      elsif A (A'First) <= B (B'First) then
         return A (A'First) & Merge (A (A'First + 1 .. A'Last), B);
      end if;
      return Merge (B, A);
   end Merge;

   function Sorted (V : Vector) return Vector is
      Middle : constant Natural := (V'First + V'Last) / 2;
   begin
      if V'Length < 2 then
         return V;
      end if;
      return Merge (Sorted (V (V'First .. Middle)), Sorted (V (Middle + 1 .. V'Last)));
   end Sorted;

   Data : constant Vector := (31, -4, 15, 9, 26, 5, 35, 8, 9, -7, 93, 2);
   A, B : Vector (11 .. 22) := Data;
begin
   Insertion (A);
   Quick (B);
   for I in reverse A'Range loop
      Put (A (I), 4);
   end loop;
   New_Line;
   Put_Line (Boolean'Image (A = B and B = Sorted (Data) and A < Data));
end Sorting;
