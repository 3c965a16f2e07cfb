-- Backtracking with named loops, goto and arrays of records.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Knights_Tour is
   Side : constant := 5;
   subtype Line is Integer range 1 .. Side;
   type Step is record
      DX, DY : Integer range -2 .. 2;
   end record;
   Steps : constant array (1 .. 8) of Step :=
     ((2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (DY => -1, DX => 2));
   Board : array (Line, Line) of Natural := (1 => (1, others => 0), others => (others => 0));

   function Exits (X, Y : Line) return Natural is
      Count : Natural := 0;
   begin
      for K in Steps'Range loop
         if X + Steps (K).DX not in Line or else Y + Steps (K).DY not in Line then
            goto Continue;
         end if;
         Count := Count + Boolean'Pos (Board (X + Steps (K).DX, Y + Steps (K).DY) = 0);
         <<Continue>>
         null;
      end loop;
      return Count;
   end Exits;

   procedure Extend (X, Y : Line; Move : Positive; Done : out Boolean) is
   begin
      Done := Move > Side ** 2;
      By_Freedom :
      for Freedom in 0 .. 8 loop
         for K in Steps'Range loop
            exit By_Freedom when Done;
            begin
               declare
                  S      : Step renames Steps (K);
                  Square : Natural renames Board (X + S.DX, Y + S.DY);
               begin
                  if Square = 0 and Exits (X + S.DX, Y + S.DY) = By_Freedom.Freedom then
                     Square := Move;
                     Extend (X + S.DX, Y + S.DY, Move + 1, Done);
                     Square := Square * Boolean'Pos (Done);
                  end if;
               end;
            exception
               when Constraint_Error => null;
            end;
         end loop;
      end loop By_Freedom;
   end Extend;

   Solved : Boolean;
begin
   Extend (1, 1, 2, Solved);
   for X in Line loop
      for Y in Line loop
         Put (Board (X, Y), 3);
      end loop;
      New_Line;
   end loop;
end Knights_Tour;
