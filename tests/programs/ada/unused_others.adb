with Ada.Text_IO; use Ada.Text_IO;
procedure Unused_Others is
   procedure Fill (Last, Rest : Integer) is
      Row : array (1 .. Last) of Natural := (1 => 1, 2 => 2, others => Rest);
   begin
      Put_Line (Integer'Image (Row (Last)));
   end Fill;
begin
   Fill (2, -1);
   Fill (3, 7);
   Fill (3, -1);
exception
   when Constraint_Error => Put_Line ("out of range");
end Unused_Others;
