// Java twin of bank.cl.
final class Heap {
  final Event event; int rank = 1; Heap left, right;
  Heap(Event e) { event = e; }
  Heap rest() { return left == null ? null : left.merge(right); }
  Heap merge(Heap other) {
    if (other == null) return this;
    if (other.event.time < event.time) return other.merge(this);
    right = other.merge(right);
    if (left == null || left.rank < right.rank) { Heap old = left; left = right; right = old; }
    rank = right == null ? 1 : right.rank + 1;
    return this;
  }
}

abstract class Event {
  int time; Desk desk;
  abstract void happen(Main bank);
}

final class Arrival extends Event {
  void happen(Main bank) {
    if (desk.join(time)) bank.plan(new Departure(), 90, desk);
    bank.plan(new Arrival(), 110, desk);
  }
}

final class Departure extends Event {
  void happen(Main bank) {
    bank.record(time - desk.leave());
    if (desk.isBusy()) bank.plan(new Departure(), 90, desk);
  }
}

final class Audit extends Event {
  void happen(Main bank) { bank.record(desk.length()); bank.plan(new Audit(), 500, desk); }
}

final class Customer {
  final int since; Customer next;
  Customer(int t) { since = t; }
}

final class Desk {
  Customer first, last;
  boolean isBusy() { return first != null; }
  boolean join(int time) {
    Customer c = new Customer(time);
    if (isBusy()) { last.next = c; last = c; return false; }
    first = last = c;
    return true;
  }
  int leave() { int since = first.since; first = first.next; return since; }
  int length() {
    int n = 0;
    for (Customer c = first; c != null; c = c.next) n++;
    return n;
  }
}

final class Dice {
  private int seed = 1;
  int draw(int bound) {
    seed = 48271 * (seed % 44488) - 3399 * (seed / 44488);
    if (seed < 0) seed += 2147483647;
    return seed % bound;
  }
}

class Main {
  Heap agenda; int now, digest; final Dice dice = new Dice();
  void plan(Event e, int within, Desk d) {
    e.time = now + 1 + dice.draw(within);
    e.desk = d;
    agenda = new Heap(e).merge(agenda);
  }
  void record(int n) { digest = (digest * 7 + n) % 1000003; }
  void run(int events) {
    for (int desks = 0; desks < 200; desks++) {
      Desk d = new Desk();
      plan(new Arrival(), 110, d);
      plan(new Audit(), 500, d);
    }
    for (; events > 0; events--) {
      Event e = agenda.event;
      agenda = agenda.rest();
      now = e.time;
      e.happen(this);
    }
    System.out.println(now + " " + digest);
  }
  public static void main(String[] args) throws java.io.IOException {
    new Main().run(Integer.parseInt(new String(System.in.readAllBytes()).trim()));
  }
}
