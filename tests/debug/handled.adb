with Ada.Text_IO; use Ada.Text_IO;
procedure Handled is
   type Cell is access Integer;
   Last : Cell;
   Bottom : exception;

   function Dive (Depth : Integer; Fails : Boolean) return Integer is
      Mine : Integer := Depth;
   begin
      if Depth = 0 then
         for I in 1 .. 100_000 loop
            Last := new Integer'(I);
         end loop;
         if Fails then
            raise Bottom;
         end if;
         return 0;
      end if;
      return Dive (Depth - 1, Fails) + Mine;
   end Dive;
begin
   Put_Line (Integer'Image (Dive (2000, False)));
   begin
      Put_Line (Integer'Image (Dive (2000, True)));
   exception
      when Bottom =>
         Put_Line ("caught");
   end;
   Put_Line (Integer'Image (1 / (Last.all - 100_000)));
end Handled;
