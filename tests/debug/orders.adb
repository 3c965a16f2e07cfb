with Ada.Text_IO; use Ada.Text_IO;
procedure Orders is
   type Size is (Small, Medium, Large);
   type Prices is array (Size) of Integer;
   type Row is array (Integer range <>) of Integer;
   type Order;
   type Link is access Order;
   type Order is record
      Kind  : Size;
      Count : Integer;
      Next  : Link;
   end record;
   Sold_Out, Closed : exception;
   Price : Prices := (3, 5, 8);
   First : Link := new Order'(Large, 2, null);

   function Sum (Items : Row) return Integer is
      Total : Integer := 0;
      procedure Add (Amount : Integer) is
      begin
         Total := Total + Amount;
      end Add;
   begin
      for I in Items'Range loop
         Add (Items (I));
      end loop;
      return Total;
   end Sum;

   procedure Sell (Item : Order) is
      Cost : Integer := Price (Item.Kind) * Item.Count;
   begin
      if Cost > 10 then
         raise Sold_Out;
      end if;
   end Sell;

   procedure Serve is
   begin
      Sell (First.all);
   exception
      when Closed => Put_Line ("closed");
   end Serve;

   Week : Row (5 .. 7) := (10, 20, 30);
   Note : String (1 .. 4) := "open";
begin
   Put_Line (Note & Integer'Image (Sum (Week)));
   begin
      Serve;
   exception
      when Sold_Out => Put_Line ("sold out");
   end;
   Serve;
end Orders;
