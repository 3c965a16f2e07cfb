-- Access types: an ordered list with insertion, removal and reversal.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Linked_List is
   type Cell;
   type List is access Cell;
   type Cell is record
      Value : Integer;
      Next  : List;
   end record;

   procedure Insert (L : in out List; V : Integer) is
   begin
      if L = null or else V < L.Value then
         L := new Cell'(V, L);
      else
         Insert (L.Next, V);
      end if;
   end Insert;

   procedure Remove (L : in out List; V : Integer; Found : out Boolean) is
   begin
      Found := L /= null;
      if Found and then L.Value = V then
         L := L.Next;
      elsif Found then
         Remove (L.Next, V, Found);
      end if;
   end Remove;

   function Reversed (L : List; Onto : List := null) return List is
   begin
      if L = null then
         return Onto;
      end if;
      return Reversed (L.Next, Onto => new Cell'(Next => Onto, Value => L.Value));
   end Reversed;

   procedure Print (L : List) is
      P : List := L;
   begin
      while P /= null loop
         Put (P.Value, 4);
         P := P.all.Next;
      end loop;
      New_Line;
   end Print;

   Head  : List;
   Found : Boolean;
begin
   for K in 1 .. 12 loop
      Insert (Head, K * K * 7 mod 31 - 9);
   end loop;
   Print (Head);
   for K in -2 .. 1 loop
      Remove (Head, K, Found);
      Put (Boolean'Image (Found) & ' ');
   end loop;
   New_Line;
   Head.all := Head.Next.all;
   Print (Reversed (Head));
   loop
      Head := Head.Next;
   end loop;
exception
   when Constraint_Error => Put ("ran off the end");
end Linked_List;
