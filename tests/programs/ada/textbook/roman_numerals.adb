-- An enumeration of character literals, and strings of it.
with Ada.Text_IO; use Ada.Text_IO;

procedure Roman_Numerals is
   type Digit is ('I', 'V', 'X', 'L', 'C', 'D', 'M');
   type Numeral is array (Positive range <>) of Digit;
   Worth : constant array (Digit) of Positive := (1, 5, 10, 50, 100, 500, 1000);

   function Value (N : Numeral) return Natural is
      Total : Integer := 0;
   begin
      for K in N'Range loop
         if K < N'Last and then N (K) < N (K + 1) then
            Total := Total - Worth (N (K));
         else
            Total := Total + Worth (N (K));
         end if;
      end loop;
      return Total;
   end Value;

   function Roman (N : Natural) return Numeral is
   begin
      for D in reverse Digit loop
         if N >= Worth (D) then
            return D & Roman (N - Worth (D));
         elsif D /= 'I' then
            declare
               Less : constant Digit := Digit'Val ((Digit'Pos (D) - 1) / 2 * 2);
            begin
               if N >= Worth (D) - Worth (Less) then
                  return Less & D & Roman (N - Worth (D) + Worth (Less));
               end if;
            end;
         end if;
      end loop;
      return "";
   end Roman;

   procedure Put (N : Numeral) is
   begin
      for K in N'Range loop
         Put (Digit'Image (N (K)) (2));
      end loop;
   end Put;
begin
   Put_Line (Natural'Image (Value ("MCMLXXXIII")) & Natural'Image (Value ("XL" & 'I' & "V")));
   for K in 1 .. 8 loop
      Put (Roman (K ** 4 - 2 * K / 2));
      Put_Line (Natural'Image (Value (Roman (K ** 4 - K))));
   end loop;
   Put_Line (Digit'Image (Digit'Value (" 'C' ")));
end Roman_Numerals;
