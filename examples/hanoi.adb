-- The Ada core: a nested procedure, an enumeration and a handler.
with Ada.Text_IO; use Ada.Text_IO;

procedure Hanoi is
   type Peg is (Left, Middle, Right);
   Moves : Integer range 0 .. 10 := 0;

   procedure Move (Discs : Natural; From, To, Via : Peg) is
   begin
      if Discs > 0 then
         Move (Discs - 1, From, To => Via, Via => To);
         Moves := Moves + 1;
         Put_Line (Peg'Image (From) & " to " & Peg'Image (To));
         Move (Discs - 1, From => Via, To => To, Via => From);
      end if;
   end Move;
begin
   Move (4, Left, Right, Middle);
exception
   when Constraint_Error => Put_Line ("Ten moves are enough.");
end Hanoi;
