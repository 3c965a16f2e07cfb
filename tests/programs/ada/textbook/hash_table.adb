-- A package with state: chained hashing of fixed-length keys.
with Ada.Text_IO, Ada.Integer_Text_IO;

procedure Hash_Table is
   use Ada;
   subtype Key is String (1 .. 6);

   package Table is
      Missing : exception;
      procedure Store (Name : String; Value : Integer);
      function Fetch (Name : String) return Integer;
      procedure Report;
   end Table;

   function Padded (S : String) return Key is
   begin
      return S & (S'Length + 1 .. Key'Last => ' ');
   end Padded;

   package body Table is
      type Bucket is range 0 .. 4;
      type Item;
      type Link is access Item;
      type Item is record
         Name  : Key;
         Value : Integer;
         Next  : Link;
      end record;
      Chains : array (Bucket) of Link;

      function Hash (K : Key) return Bucket is
         Sum : Natural := 0;
      begin
         for I in K'Range loop
            Sum := (Sum * 31 + Character'Pos (K (I))) mod 1009;
         end loop;
         return Bucket (Sum mod Chains'Length);
      end Hash;

      function Find (K : Key) return Link is
         P : Link := Chains (Hash (K));
      begin
         while P /= null and then P.Name /= K loop
            P := P.Next;
         end loop;
         return P;
      end Find;

      procedure Store (Name : String; Value : Integer) is
         K    : constant Key := Padded (Name);
         Head : Link renames Chains (Hash (K));
      begin
         if Find (K) = null then
            Head := new Item'(K, 0, Head);
         end if;
         Find (K).Value := Value;
      end Store;

      function Fetch (Name : String) return Integer is
      begin
         return Find (Padded (Name)).Value;
      exception
         when Constraint_Error => raise Missing;
      end Fetch;

      procedure Report is
         P : Link;
      begin
         for B in Bucket loop
            P := Chains (B);
            Text_IO.Put (Bucket'Image (B) & ":");
            while P /= null loop
               Text_IO.Put (" " & P.Name);
               Integer_Text_IO.Put (P.Value, 0);
               P := P.Next;
            end loop;
            Text_IO.New_Line;
         end loop;
      end Report;
   end Table;
begin
   for K in 1 .. 12 loop
      Table.Store ("k" & Integer'Image (K * K mod 17), K);
   end loop;
   Table.Report;
   Integer_Text_IO.Put (Table.Fetch ("k 13"));
   Integer_Text_IO.Put (Table.Fetch ("far too long"));
exception
   when Table.Missing => Text_IO.Put_Line (" missing");
end Hash_Table;
