--  The range check after a read is what keeps the index of the next one in range.
with Ada.Text_IO; use Ada.Text_IO;
procedure Over is
   subtype Index is Integer range 0 .. 999_999;
   type Row is array (Index) of Integer;
   type Link is access Row;
   P : Link := new Row;
   I : Index := P (2);
   S : Integer := 0;
begin
   for N in reverse 1 .. P (3) + 50 loop
      S := S + P (I);
      I := I - 1;
   end loop;
   Put_Line (Integer'Image (S));
end Over;
