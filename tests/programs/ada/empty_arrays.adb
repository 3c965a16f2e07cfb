--  Beside an empty dimension, another may be longer than any array.
with Ada.Text_IO; use Ada.Text_IO;
procedure Empty_Arrays is
   type Matrix is array (Integer range <>, Integer range <>) of Integer;
   type Cube is array (Integer range <>, Integer range <>, Integer range <>) of Integer;

   procedure Show (A : Matrix) is
   begin
      Put_Line (Long_Long_Integer'Image (A'Length (2)));
   end Show;

   procedure Try (N : Integer) is
      Widest : Matrix (1 .. N, Integer'First + N .. Integer'Last);
      Wide   : Matrix (1 .. N, -5 .. Integer'Last);
      Flat   : Cube (1 .. 70_000, 1 .. 70_000, 1 .. N);
   begin
      Show (Widest);
      Show (Wide);
      Put_Line (Integer'Image (Flat'Length (3)));
      Wide := Widest;
      Put_Line ("the lengths agree");
   exception
      when Constraint_Error => Put_Line ("the lengths differ");
   end Try;
begin
   Try (0);
end Empty_Arrays;
