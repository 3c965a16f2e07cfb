-- A grid that is replaced whole on each generation.
with Ada.Text_IO; use Ada.Text_IO;

procedure Game_Of_Life is
   type Row_Index is range 0 .. 5;
   type Column_Index is range 0 .. 7;
   type Grid is array (Row_Index, Column_Index) of Character;
   World : Grid := (".#......", "..#.....", "###.....", others => (others => '.'));

   function Successor (G : Grid) return Grid is
      Next : Grid;
      Near : Natural;
   begin
      for R in G'Range (1) loop
         for C in G'Range (2) loop
            Near := 0;
            for Down in -1 .. 1 loop
               for Across in -1 .. 1 loop
                  if G (Row_Index ((Integer (R) + Down) mod G'Length (1)),
                        Column_Index ((Integer (C) + Across) mod G'Length (2))) = '#'
                  then
                     Near := Near + 1;
                  end if;
               end loop;
            end loop;
            case Near is
               when 3      => Next (R, C) := '#';
               when 4      => Next (R, C) := G (R, C);
               when others => Next (R, C) := '.';
            end case;
         end loop;
      end loop;
      return Next;
   end Successor;

   Start : constant Grid := World;
   Age   : Natural := 0;
begin
   loop
      World := Successor (World);
      Age := Age + 1;
      exit when World = Start;
      if Age = 14 then
         for R in Row_Index loop
            for C in Column_Index loop
               Put (World (R, C));
            end loop;
            New_Line;
         end loop;
      end if;
   end loop;
   Put_Line ("period" & Natural'Image (Age));
end Game_Of_Life;
