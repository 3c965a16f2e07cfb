-- show: cst, ast, symbols, typed, ir -O0
subtype Digit is Integer range 0 .. 9;
Row : array (Digit) of Digit := (others => 2 ** 3);
function Twice (N : Integer) return Integer is
begin
   return 2 * N;
end Twice;
for I in 1 .. 3 loop
   Row (I) := Twice (I);
end loop;
