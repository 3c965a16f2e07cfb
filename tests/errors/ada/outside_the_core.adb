with Ada.Text_IO; use Ada.Text_IO;
procedure Outside_The_Core is
   P : access Integer;
   procedure Wait is
   begin
      delay 1.0;
      raise Program_Error with "late";
   end Wait;
   package Int_IO is new Integer_IO (Integer);
begin
   Wait;
end Outside_The_Core;
