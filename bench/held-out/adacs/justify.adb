-- Spells out numbers in English, and sets the words in justified, numbered lines.
-- Strings are function results and slices, and there is much output. Input: the last number.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Justify is
   Width : constant := 66;
   Line : String (1 .. Width);
   Used, Gaps, Lines : Natural := 0;
   Last : Positive;

   function Word (List : String; Number : Positive) return String is
      First : Positive := List'First;
      Seen : Natural := 0;
   begin
      for I in List'Range loop
         if List (I) = ' ' then
            Seen := Seen + 1;
            if Seen = Number then
               return List (First .. I - 1);
            end if;
            First := I + 1;
         end if;
      end loop;
      return List (First .. List'Last);
   end Word;

   function Spelled (N : Positive) return String is
      function Rest (Joint : String; Part : Natural) return String is
      begin
         if Part = 0 then
            return "";
         end if;
         return Joint & Spelled (Part);
      end Rest;
   begin
      case N is
         when 1 .. 9 =>
            return Word ("one two three four five six seven eight nine", N);
         when 10 .. 19 =>
            return Word ("ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
                         & "eighteen nineteen", N - 9);
         when 20 .. 99 =>
            return Word ("twenty thirty forty fifty sixty seventy eighty ninety", N / 10 - 1)
              & Rest ("-", N mod 10);
         when 100 .. 999 =>
            return Spelled (N / 100) & " hundred" & Rest (" and ", N mod 100);
         when others =>
            return Spelled (N / 1000) & " thousand" & Rest (" ", N mod 1000);
      end case;
   end Spelled;

   procedure Finish_Line is
      Wide : String (1 .. Width) := (others => ' ');
      Spare : Natural := Width - Used;
      To, Extra : Natural := 0;
   begin
      for From in 1 .. Used loop
         To := To + 1;
         Wide (To) := Line (From);
         if Line (From) = ' ' then
            Extra := Spare / Gaps;
            To := To + Extra;
            Spare := Spare - Extra;
            Gaps := Gaps - 1;
         end if;
      end loop;
      Lines := Lines + 1;
      Put (Lines, 7);
      Put_Line ("  " & Wide);
      Used := 0;
   end Finish_Line;

   procedure Add_Word (Item : String) is
   begin
      if Used + 1 + Item'Length > Width then
         Finish_Line;
      elsif Used > 0 then
         Used := Used + 1;
         Line (Used) := ' ';
         Gaps := Gaps + 1;
      end if;
      Line (Used + 1 .. Used + Item'Length) := Item;
      Used := Used + Item'Length;
   end Add_Word;

   procedure Add_Text (Text : String) is
      First : Positive := Text'First;
   begin
      for I in Text'Range loop
         if Text (I) = ' ' then
            Add_Word (Text (First .. I - 1));
            First := I + 1;
         end if;
      end loop;
   end Add_Text;
begin
   Get (Last);
   for N in 1 .. Last loop
      Add_Text (Spelled (N) & ", ");
   end loop;
   Finish_Line;
end Justify;
