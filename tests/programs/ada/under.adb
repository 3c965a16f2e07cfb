--  The exit after a read is what keeps the index of the next one in range.
with Ada.Text_IO; use Ada.Text_IO;
procedure Under is
   subtype Index is Integer range 0 .. 999_999;
   type Row is array (Index) of Integer;
   type Link is access Row;
   P : Link := new Row;
   function Sum (From : Index; Count : Integer) return Integer is
      I : Index := From;
      S : Integer := 0;
   begin
      for N in 1 .. Count loop
         S := S + P (I);
         exit when I <= 0;
         I := I - 1;
      end loop;
      return S;
   end Sum;
   function Sum2 (From : Index; Low : Integer) return Integer is
      I : Index := From;
      S : Integer := 0;
   begin
      loop
         S := S + P (I);
         exit when I <= 0;
         I := I - 1;
         exit when I < Low;
      end loop;
      return S;
   end Sum2;
begin
   P (0) := 4;
   P (1) := -50;
   Put_Line (Integer'Image (Sum (P (2), 50)));
   Put_Line (Integer'Image (Sum2 (P (2), P (1))));
end Under;
