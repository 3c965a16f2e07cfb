-- A main procedure that calls itself has no globals: each call has its own objects and bounds.
with Ada.Text_IO; use Ada.Text_IO;

procedure Frames is
   Line : String := Get_Line;
   Tail : String renames Line (2 .. Line'Last);
   subtype Place is Positive range Line'Range;

   procedure Show is
   begin
      Tail (Place'Last) := '!';
      Put_Line (Line & Integer'Image (Place'Last));
   end Show;
begin
   if not End_Of_File then
      Frames;
   end if;
   Show;
end Frames;
