-- Each refusal costs only its own declaration or statement.
procedure Later_Ada is
   type Byte is mod 256;
   type Shape (Sides : Integer) is record
      case Sides is
         when 0 => Radius : Float;
         when others => null;
      end case;
   end record;
   type Root is tagged null record;
   type Action is access procedure (A : Integer; B : Float);
   for Byte'Size use 8;
   package IO is new Integer_IO (Integer);
   function One return Integer is (1);
   procedure Say (S : String) renames Put_Line;
   X : Integer := (if True then 1 else 2);
begin
   if X in 1 | 2 then
      delay 1.0;
   end if;
end Later_Ada;
