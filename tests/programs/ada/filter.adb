-- The count is computed before the test, but taken only when that holds.
with Ada.Text_IO; use Ada.Text_IO;
procedure Filter is
   type Row is array (0 .. 99) of Integer;
   A, B : Row := (others => 0);
   K, Next : Integer := 0;
begin
   for J in Row'Range loop
      A (J) := J * 37 mod 100;
   end loop;
   for J in Row'Range loop
      Next := K + 1;
      if A (J) < 50 then
         B (K) := A (J);
         K := Next;
      end if;
   end loop;
   Put_Line (Integer'Image (K) & Integer'Image (B (7)));
end Filter;
