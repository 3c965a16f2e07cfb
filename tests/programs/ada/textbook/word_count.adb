-- Reads lines, and keeps their words in a search tree of strings on the heap.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Word_Count is
   type Text is access String;
   type Node;
   type Tree is access Node;
   type Node is record
      Word        : Text;
      Times       : Positive := 1;
      Left, Right : Tree;
   end record;

   procedure Add (T : in out Tree; Word : String) is
   begin
      if T = null then
         T := new Node;
         T.Word := new String'(Word);
      elsif Word < T.Word.all then
         Add (T.Left, Word);
      elsif Word > T.Word.all then
         Add (T.Right, Word);
      else
         T.Times := T.Times + 1;
      end if;
   end Add;

   procedure List (T : Tree) is
   begin
      if T /= null then
         List (T.Left);
         Put (T.Word.all);
         Set_Col (10);
         Put (T.Times, 2);
         Put (T.Word'First, 4);
         New_Line;
         List (T.Right);
      end if;
   end List;

   Root : Tree;
begin
   while not End_Of_File loop
      declare
         Line  : String := Get_Line & ' ';
         Start : Positive := 1;
      begin
         for I in Line'Range loop
            if Line (I) in 'A' .. 'Z' then
               Line (I) := Character'Val (Character'Pos (Line (I)) + 32);
            elsif Line (I) not in 'a' .. 'z' then
               if I > Start then
                  Add (Root, Line (Start .. I - 1));
               end if;
               Start := I + 1;
            end if;
         end loop;
      end;
   end loop;
   List (Root);
end Word_Count;
