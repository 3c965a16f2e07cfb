-- Records and arrays whose components have run-time bounds.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;

procedure Bounded_Queue is
   procedure Simulate (Capacity, Width : Positive) is
      subtype Slot is Natural range 0 .. Capacity - 1;
      subtype Name is String (1 .. Width);
      type Names is array (Slot) of Name;
      type Queue is record
         Items       : Names := (others => (others => '.'));
         Front, Size : Natural := 0;
      end record;
      Overflow : exception;

      procedure Add (Q : in out Queue; Item : Name) is
      begin
         if Q.Size = Capacity then
            raise Overflow;
         end if;
         Q.Items ((Q.Front + Q.Size) mod Capacity) := Item;
         Q.Size := Q.Size + 1;
      end Add;

      function Without_First (Q : Queue) return Queue is
      begin
         return (Q.Items, (Q.Front + 1) mod Capacity, Q.Size - 1);
      end Without_First;

      procedure Show (Q : Queue) is
      begin
         for S in Slot loop
            Put (Q.Items (S) & ' ');
         end loop;
         Put (Q.Size, 2);
         New_Line;
      end Show;

      Line, Saved : Queue;
      First       : Name renames Saved.Items (0);
   begin
      for C in Character range 'a' .. 'z' loop
         Add (Line, (others => C));
         if C = 'b' then
            Saved := Line;
            Put_Line (First & " " & Boolean'Image (Saved = Line));
            Line := Without_First (Line);
         end if;
      end loop;
   exception
      when Overflow =>
         Line.Items (1 .. Slot'Last) := Line.Items (0 .. Slot'Last - 1);
         Line.Items (1) (1) := '*';
         Show (Line);
         Show (Saved);
         Add (Saved, "abc");
         Show (Saved);
   end Simulate;
begin
   Simulate (4, 3);
   Simulate (3, 5);
end Bounded_Queue;
