-- Running out of room can be handled, and arrays on the stack are freed however their block ends.
with Ada.Text_IO; use Ada.Text_IO;

procedure Storage is
   type Grid is array (Positive range <>, Positive range <>) of Integer;
   Stop : exception;
   Side : Positive := 100;
   Sum  : Natural := 0;

   procedure Fail is
      G : Grid (1 .. Side, 1 .. Side);
   begin
      G (Side, Side) := 1;
      Sum := Sum + G (Side, Side);
      raise Stop;
   end Fail;
begin
   for Round in 1 .. 3_000 loop
      begin
         Fail;
      exception
         when Stop => null;
      end;
      declare
         G : Grid (1 .. Side, 1 .. Side);
      begin
         G (1, Side) := 2;
         Sum := Sum + G (1, Side);
         goto Next;
      end;
      <<Next>>
      null;
   end loop;
   Put_Line (Natural'Image (Sum));
   Side := 1_000_000;
   Fail;
exception
   when Storage_Error => Put_Line ("too large");
end Storage;
