-- Boolean arrays as sets, with the logical operators.
with Ada.Text_IO; use Ada.Text_IO;

procedure Character_Sets is
   subtype Letter is Character range 'a' .. 'z';
   type Set is array (Letter) of Boolean;
   Vowels : constant Set := Set'('a' | 'e' | 'i' | 'o' | 'u' => True, others => False);
   Empty  : constant Set := (Set'Range => False);

   function Letters (S : String) return Set is
      Found : Set := Empty;
   begin
      for I in S'Range loop
         if S (I) in Letter then
            Found (S (I)) := True;
         end if;
      end loop;
      return Found;
   end Letters;

   function Image (S : Set; From : Character := Letter'First) return String is
   begin
      if From not in S'Range then
         return "";
      elsif S (From) then
         return From & Image (S, Character'Succ (From));
      end if;
      return Image (S, Character'Succ (From));
   end Image;

   A : Set := Letters ("programming in the large");
   B : constant Set := Letters ("strong typing");
begin
   Put_Line (Image (A and B) & " " & Image (A or B) & " " & Image (A xor B));
   Put_Line (Image (not A and Vowels));
   A ('a' .. 'm') := A ('n' .. 'z');
   Put_Line (Image (A));
   Put_Line (Boolean'Image ((A and not A) = Empty) & " " & Boolean'Image (Letters ("b") (Letter'First)));
end Character_Sets;
