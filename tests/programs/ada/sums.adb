--  Neither running sum overflows, but their total does.
with Ada.Text_IO; use Ada.Text_IO;
procedure Sums is
   type Row is array (0 .. 99) of Integer;
   A : Row := (others => 0);
   S, T : Integer := 1_073_741_000;
   Total : Integer := 0;
begin
   A (20) := 5000;
   A (21) := -5000;
   for J in Row'Range loop
      S := S + A (J);
      T := T + A (J);
      Total := S + T;
   end loop;
   Put_Line (Integer'Image (Total));
end Sums;
