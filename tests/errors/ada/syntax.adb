procedure Syntax is
   A, B : Boolean := True
   N : Integer := 8#9#;
begin
   A := A and B or A;
   N = 1;
   N := N * -1;
   if N != 2 then
      N := 0;
   end if;
   while A loop
      if B then
         N := 1;
   end loop;
end Syntax;
