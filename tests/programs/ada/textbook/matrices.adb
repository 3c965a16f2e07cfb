-- Unconstrained arrays of two dimensions, as parameters and results.
with Ada.Text_IO; use Ada.Text_IO;
with Ada.Float_Text_IO; use Ada.Float_Text_IO;

procedure Matrices is
   type Matrix is array (Integer range <>, Integer range <>) of Float;
   Mismatch : exception;

   function "*" (A, B : Matrix) return Matrix is
      C : Matrix (A'Range (1), B'Range (2)) := (others => (others => 0.0));
   begin
      if A'Length (2) /= B'Length (1) then
         raise Mismatch;
      end if;
      for I in C'Range (1) loop
         for J in C'Range (2) loop
            for K in A'Range (2) loop
               C (I, J) := C (I, J) + A (I, K) * B (K - A'First (2) + B'First (1), J);
            end loop;
         end loop;
      end loop;
      return C;
   end "*";

   function Transpose (A : Matrix) return Matrix is
      T : Matrix (A'Range (2), A'Range (1));
   begin
      for I in A'Range (1) loop
         for J in A'Range (2) loop
            T (J, I) := A (I, J);
         end loop;
      end loop;
      return T;
   end Transpose;

   procedure Put (A : Matrix) is
   begin
      Put_Line (Integer'Image (A'First (1)) & Integer'Image (A'Last (2)));
      for I in A'Range (1) loop
         for J in A'Range (2) loop
            Put (A (I, J), Fore => 5, Aft => 2, Exp => 0);
         end loop;
         New_Line;
      end loop;
   end Put;

   A : constant Matrix (0 .. 1, -1 .. 1) := ((1.0, 2.5, -3.0), (0.125, 5.0, 6.0));
   B : Matrix := (4 => (7 .. 8 => 1.5), 5 => (7 => 0.0, 8 => -2.0));
begin
   Put (A * Transpose (A));
   Put (Transpose (A) * B);
   B := B * B;
   Put (B);
   Put_Line (Boolean'Image (Transpose (Transpose (A)) = A));
   Put (A * A);
exception
   when Mismatch => Put_Line ("the shapes do not agree");
end Matrices;
