-- A static left operand that decides a short circuit leaves the right one unevaluated.
with Ada.Text_IO; use Ada.Text_IO;
procedure Short_Circuits is
   Count : constant Integer := 0;
   Zero  : constant := 0;
   Large : constant Boolean := Count /= 0 and then 10 / Count > 1;
   Flag  : Boolean := True;
begin
   Put_Line (Boolean'Image (Large));
   Put_Line (Boolean'Image (Zero = 0 or else 10 mod Zero = 1));
   Put_Line (Boolean'Image (Count > 0 and then Float (10 / Count) > 1.0));
   Put_Line (Boolean'Image (Count > 0 and then 2 ** (Count - 1) in 1 .. 8 and then Flag));
   Put_Line (Boolean'Image (Count = 0 and then Flag));
   Put_Line (Boolean'Image (Count /= 0 or else not Flag));
end Short_Circuits;
