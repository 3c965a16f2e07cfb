-- Tables sized at run time, in blocks that are left in every way.
with Ada.Text_IO; use Ada.Text_IO;

procedure Edit_Distance is
   Too_Far : exception;

   function Distance (A, B : String; Limit : Natural := Natural'Last) return Natural is
      Table : array (A'First - 1 .. A'Last, B'First - 1 .. B'Last) of Natural;
   begin
      for I in Table'Range (1) loop
         for J in Table'Range (2) loop
            if I < A'First or J < B'First then
               Table (I, J) := (I - Table'First (1)) + (J - Table'First (2));
            else
               Table (I, J) := Natural'Min (Table (I - 1, J - 1) + Boolean'Pos (A (I) /= B (J)),
                                            1 + Natural'Min (Table (I - 1, J), Table (I, J - 1)));
            end if;
         end loop;
      end loop;
      if Table (A'Last, B'Last) > Limit then
         raise Too_Far;
      end if;
      return Table (A'Last, B'Last);
   end Distance;

   Phrase : constant String := "sitting kitten mitten smitten";
   Close  : Natural := 0;
begin
   Put_Line (Natural'Image (Distance (Phrase (1 .. 7), Phrase (9 .. 14))) & Natural'Image (Distance ("", "abc")));
   Search :
   for Size in reverse 1 .. 8 loop
      for From in 1 .. Phrase'Last - Size + 1 loop
         declare
            Window : constant String (1 .. Size) := Phrase (From .. From + Size - 1);
         begin
            if Distance (Window, "bitte", Limit => 2) = 1 then
               Put_Line (Window);
               exit Search when Size = 4;
            end if;
            Close := Close + 1;
         exception
            when Too_Far => null;
         end;
      end loop;
   end loop Search;
   Put_Line (Natural'Image (Close));
end Edit_Distance;
