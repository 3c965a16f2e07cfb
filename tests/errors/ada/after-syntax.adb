procedure After_Syntax is
   Count : Integer := True;
   function Later return Integer;
begin
   goto Done;
   Count := Unknown;
   if Count > 0 then
      Count := 0;
   end loop;
   <<Done>> Count := False;
end After_Syntax;
