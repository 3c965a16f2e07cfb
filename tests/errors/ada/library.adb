with Ada.Text_IO; use Ada.Text_IO;
procedure Library is
   type Row is array (1 .. 1) of Integer;
   R : Row := (5);
begin
   Put (R (1));
   Put_Line (Standard_Error, "failed");
   Close (Standard_Error);
end Library;
