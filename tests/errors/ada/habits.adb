procedure Habits is
   A : array (1 .. 2) of Boolean;
begin
   A[1] := True;
   A (2) := 1 == 2;
   Put_Line ('hello');
   if A (1) then
      null;
   elseif A (2) then
      null;
   end if;
end Habits;
