-- Tarjan's strongly connected components, over random graphs in compressed rows.
-- Input: number of vertices and number of graphs.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Components is
   type Vector is array (Positive range <>) of Natural;
   Vertices, Graphs : Positive;
   Total, Largest : Natural := 0;
   Seed : Long_Integer := 1;

   function Draw (Bound : Positive) return Natural is
   begin
      Seed := Seed * 48_271 mod 2_147_483_647;
      return Natural (Seed mod Long_Integer (Bound));
   end Draw;

   procedure Analyse (First, Target : Vector) is
      Order, Low, Stack : Vector (1 .. Vertices) := (others => 0);
      On_Stack : array (1 .. Vertices) of Boolean := (others => False);
      Clock, Top : Natural := 0;

      procedure Visit (V : Positive) is
         W : Positive;
         Size : Natural := 0;
      begin
         Clock := Clock + 1;
         Order (V) := Clock;
         Low (V) := Clock;
         Top := Top + 1;
         Stack (Top) := V;
         On_Stack (V) := True;
         for Edge in First (V) .. First (V + 1) - 1 loop
            W := Target (Edge);
            if Order (W) = 0 then
               Visit (W);
               Low (V) := Integer'Min (Low (V), Low (W));
            elsif On_Stack (W) then
               Low (V) := Integer'Min (Low (V), Order (W));
            end if;
         end loop;
         if Low (V) = Order (V) then
            loop
               W := Stack (Top);
               Top := Top - 1;
               On_Stack (W) := False;
               Size := Size + 1;
               exit when W = V;
            end loop;
            Total := Total + 1;
            Largest := Integer'Max (Largest, Size);
         end if;
      end Visit;
   begin
      for V in Order'Range loop
         if Order (V) = 0 then
            Visit (V);
         end if;
      end loop;
   end Analyse;
begin
   Get (Vertices);
   Get (Graphs);
   for Graph in 1 .. Graphs loop
      declare
         First : Vector (1 .. Vertices + 1);
         Target : Vector (1 .. 4 * Vertices);
         Edges : Natural := 0;
      begin
         for V in 1 .. Vertices loop
            First (V) := Edges + 1;
            for Edge in 1 .. Draw (5) loop
               Edges := Edges + 1;
               Target (Edges) := 1 + Draw (Vertices);
            end loop;
         end loop;
         First (Vertices + 1) := Edges + 1;
         Analyse (First, Target (1 .. Edges));
      end;
   end loop;
   Put (Total, 0); Put (Largest); New_Line;
end Components;
