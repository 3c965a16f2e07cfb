-- A compiler's symbol table: a package with hashed names, chained entries and nested scopes.
-- Input: number of operations.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Symbol_Table is
   package Symbols is
      procedure Open_Scope;
      procedure Close_Scope;
      procedure Define (Name : String; Value : Integer);
      function Value_Of (Name : String) return Integer;
      function Depth return Natural;
   end Symbols;

   Operations : Natural;
   Sum, Misses : Natural := 0;
   Seed : Long_Integer := 1;

   function Draw (Bound : Positive) return Natural is
   begin
      Seed := Seed * 48_271 mod 2_147_483_647;
      return Natural (Seed mod Long_Integer (Bound));
   end Draw;

   package body Symbols is
      type Text is access String;
      type Symbol;
      type Link is access Symbol;
      type Symbol is record
         Name : Text;
         Value : Integer;
         In_Bucket, In_Scope : Link;
      end record;
      subtype Bucket is Integer range 0 .. 1020;

      Buckets : array (Bucket) of Link;
      Scopes : array (0 .. 40) of Link;
      Level : Natural := 0;

      function Hash (Name : String) return Bucket is
         H : Natural := 0;
      begin
         for I in Name'Range loop
            H := (H * 37 + Character'Pos (Name (I))) mod 1_000_003;
         end loop;
         return H mod Buckets'Length;
      end Hash;

      function Depth return Natural is
      begin
         return Level;
      end Depth;

      procedure Open_Scope is
      begin
         Level := Level + 1;
      end Open_Scope;

      procedure Close_Scope is
      begin
         while Scopes (Level) /= null loop
            Buckets (Hash (Scopes (Level).Name.all)) := Scopes (Level).In_Bucket;
            Scopes (Level) := Scopes (Level).In_Scope;
         end loop;
         Level := Level - 1;
      end Close_Scope;

      procedure Define (Name : String; Value : Integer) is
         B : constant Bucket := Hash (Name);
      begin
         Buckets (B) := new Symbol'(new String'(Name), Value, Buckets (B), Scopes (Level));
         Scopes (Level) := Buckets (B);
      end Define;

      function Value_Of (Name : String) return Integer is
         S : Link := Buckets (Hash (Name));
      begin
         while S /= null and then S.Name.all /= Name loop
            S := S.In_Bucket;
         end loop;
         if S = null then
            return -1;
         end if;
         return S.Value;
      end Value_Of;
   end Symbols;

   function Any_Name return String is
      Stems : constant String := "countindextotalvaluelimit";
      First : constant Positive := 1 + 5 * Draw (5);
      Digit : constant String := Integer'Image (Draw (400));
   begin
      return Stems (First .. First + 4) & '_' & Digit (2 .. Digit'Last);
   end Any_Name;
begin
   Get (Operations);
   for Step in 1 .. Operations loop
      case Draw (200) is
         when 0 =>
            if Symbols.Depth < 40 then Symbols.Open_Scope; end if;
         when 1 =>
            if Symbols.Depth > 1 then Symbols.Close_Scope; end if;
         when 2 .. 25 =>
            Symbols.Define (Any_Name, Step mod 1000);
         when others =>
            declare
               Value : constant Integer := Symbols.Value_Of (Any_Name);
            begin
               if Value < 0 then
                  Misses := Misses + 1;
               else
                  Sum := (Sum + Value) mod 1_000_000_007;
               end if;
            end;
      end case;
   end loop;
   Put (Sum, 0); Put (Misses); New_Line;
end Symbol_Table;
