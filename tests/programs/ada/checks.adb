-- Each kind of check fails once, and nothing that is legal fails.
with Ada.Text_IO; use Ada.Text_IO;

procedure Checks is
   type Vector is array (Integer range <>) of Integer;
   type Wide is array (Long_Integer range <>) of Boolean;
   type Text is access String;
   subtype Short_Text is Text (1 .. 2);
   type Small is range -100 .. 100;
   type Flags is array (Boolean, Character range 'a' .. 'b') of Small;
   type Pair is array (1 .. 2) of Integer;
   type Ranged is record
      N : Positive := 1;
   end record;

   function Same (N : Integer) return Integer is begin return N; end Same;
   function Broken (N : Integer) return Integer is
   begin
      if N > 0 then return N; end if;
   end Broken;
   procedure Produce (A, B : out Integer) is begin A := 1; B := -1; end Produce;

   Top  : constant Integer := Same (Integer'Last);
   V    : Vector (Top - 2 .. Top) := (1, 2, 3);
   W    : Wide (2 ** 40 .. 2 ** 40 + Long_Integer (Same (1))) := (others => True);
   F    : Flags := ((-100, 5), (6, 100));
   T    : Text;
   P    : Pair := (1, 2);
   R    : Ranged;
   N    : Integer := 0;

   procedure Attempt (Number : Integer) is
   begin
      case Number is
         when 1  => for I in V'Range loop N := N + V (I); end loop;
         when 2  => for I in reverse -Top - 1 .. -Top loop N := N + 1; end loop;
         when 3  => N := V (-Top - 1);
         when 4  => N := Top + Same (1);
         when 5  => N := abs (-Top - 1);
         when 6  => N := (-Top - 1) mod Same (-1) + (-Top - 1) mod Same (7) + Same (-14) mod 7;
         when 7  => N := Boolean'Pos (W (W'Last));
         when 8  => N := Boolean'Pos (W (W'Last + 2 ** 32));
         when 9  => F (True, 'b') := F (True, 'b') + 1;
         when 10 => N := Integer (F (N = N, Character'Val (Same (97))) + F (False, 'a'));
         when 11 => N := T'Length;
         when 12 => declare S : Short_Text := new String'("abc"); begin N := S'Last; end;
         when 13 => V := V (Top .. Top) & V (Top - 2 .. Top - 1);
         when 14 => V := V (Top - 2 .. Top - 2) & V (Top .. Top) & 7; N := V (Top - 1);
         when 15 => N := Vector'(V (Same (5) .. Same (-5)))(0);
         when 16 => V (Top - 1 .. Top) := V;
         when 17 => N := Broken (0);
         when 18 => Produce (N, R.N);
         when 19 => N := Integer (Float (Top));
         when 20 => P := (P (2), P (1)); N := P (1);
         when 21 => N := Integer'Succ (Top);
         when 22 => declare subtype S is Positive range Same (0) .. 3; begin N := S'Last; end;
         when 23 => declare S : String (Same (0) .. -1); begin N := S'Length; end;
         when 24 => for I in Top - 1 .. Top loop N := I; end loop;
         when 25 =>
            declare
               package Early is
                  function Value return Integer;
                  Copy : Integer := Value;
               end Early;
               package body Early is
                  function Value return Integer is begin return Top; end Value;
               end Early;
            begin
               N := Early.Copy;
            end;
         when others => N := Character'Pos (Character'Value (Character'Image (Character'Val (Number))));
      end case;
      Put_Line (Integer'Image (N));
   exception
      when Constraint_Error => Put_Line (" constraint");
      when Program_Error => Put_Line (" program");
   end Attempt;
begin
   for Number in 1 .. 27 loop
      N := 0;
      Put (Integer'Image (Number) & ":");
      Attempt (Number);
   end loop;
end Checks;
