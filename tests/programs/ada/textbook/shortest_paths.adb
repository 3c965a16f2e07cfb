-- Dijkstra's algorithm over arrays indexed by an enumeration.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Shortest_Paths is
   type Town is (Ash, Birch, Cedar, Dale, Elm, Fern);
   None : constant Natural := Natural'Last;
   type Row is array (Town) of Natural;
   Roads : constant array (Town) of Row :=
     (Ash         => (Birch => 7, Cedar => 9, Fern => 14, others => None),
      Birch       => (Cedar => 10, Dale => 15, others => None),
      Cedar       => (Dale => 11, Fern => 2, others => None),
      Dale | Fern => (Elm => 9, others => None),
      Elm         => (others => None));
   Distance : Row := (0, others => None);
   Previous : array (Town) of Town := (others => Ash);
   Settled  : array (Town) of Boolean := (Town'Range => False);

   function Route (To : Town) return String is
   begin
      if To = Town'First then
         return Town'Image (To);
      end if;
      return Route (Previous (To)) & " > " & Town'Image (To);
   end Route;

   Nearest : Town;
begin
   for Round in Town loop
      Nearest := Town'Value ("elm");
      for T in Town loop
         if not Settled (T) and (Settled (Nearest) or Distance (T) < Distance (Nearest)) then
            Nearest := T;
         end if;
      end loop;
      Settled (Nearest) := True;
      for T in Town loop
         if Roads (Nearest) (T) < Distance (T) - Distance (Nearest) then
            Distance (T) := Distance (Nearest) + Roads (Nearest) (T);
            Previous (T) := Nearest;
         end if;
      end loop;
   end loop;
   for T in Town'Succ (Ash) .. Town'Last loop
      Put (Distance (T), 3);
      Put_Line ("  " & Route (T));
   end loop;
end Shortest_Paths;
