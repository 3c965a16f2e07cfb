-- A row is copied as one word, and read as characters.
with Ada.Text_IO; use Ada.Text_IO;
procedure Words is
   subtype Name is String (1 .. 8);
   type Names is array (0 .. 99) of Name;
   A : Names := (others => "aaaaaaaa");
   B : Names := (others => "bbbbbbbb");
   S : Integer := 0;
begin
   for I in Names'Range loop
      A (I) := B (I);
      S := S + Character'Pos (A (20) (1));
   end loop;
   Put_Line (Integer'Image (S));
end Words;
