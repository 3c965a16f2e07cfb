-- Numeric input that recovers from bad data, and every way to read text.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;
with Ada.Float_Text_IO; use Ada.Float_Text_IO;

procedure Robust_Input is
   subtype Mark is Integer range 0 .. 100;
   M     : Mark;
   X     : Float;
   C     : Character;
   Short : String (3 .. 7);
   Last  : Natural;
begin
   for Question in 1 .. 3 loop
      loop
         begin
            Get (M);
            exit;
         exception
            when Data_Error => Put_Line ("not a number"); Skip_Line;
            when Constraint_Error => Put_Line ("not a mark");
         end;
      end loop;
      Put (M, Base => 2);
      Put (-M, 8, 16);
      New_Line;
   end loop;
   while not End_Of_Line loop
      Get (X);
      Put (X);
      Put (X, 6, 1, 0);
      Put (X, Aft => 2, Exp => 1);
      New_Line;
   end loop;
   Get (C);
   Get (Short);
   Put_Line (Character'Image (C) & Short);
   loop
      Get_Line (Short, Last);
      Put_Line ('[' & Short (Short'First .. Last) & ']');
   end loop;
exception
   when End_Error => Put_Line ("done");
end Robust_Input;
