procedure Quoted_Names is
   Row : array (1 .. 2) of Integer := (1, 2);
   X   : Integer := 0;
begin
   X := "" (X);
   X := "Row" (1);
end Quoted_Names;
