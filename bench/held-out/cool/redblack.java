// Java twin of redblack.cl.
class Tree {
  boolean contains(int k) { return false; }
  int size() { return 0; }
  int height() { return 0; }
  Node add(int k) { return new Node(true, this, k, this); }
  Tree insert(int k) {
    Node n = add(k);
    return new Node(false, n.left, n.key, n.right);
  }
}

final class Node extends Tree {
  final boolean red; final Tree left; final int key; final Tree right;
  Node(boolean c, Tree l, int k, Tree r) { red = c; left = l; key = k; right = r; }
  boolean contains(int k) { return k < key ? left.contains(k) : key < k ? right.contains(k) : true; }
  int size() { return left.size() + 1 + right.size(); }
  int height() { return 1 + Math.max(left.height(), right.height()); }
  static Node rotated(Tree a, int x, Tree b, int y, Tree c, int z, Tree d) {
    return new Node(true, new Node(false, a, x, b), y, new Node(false, c, z, d));
  }
  Node withLeft(Node l) {
    if (!red && l.red) {
      if (l.left instanceof Node n && n.red) return rotated(n.left, n.key, n.right, l.key, l.right, key, right);
      if (l.right instanceof Node n && n.red) return rotated(l.left, l.key, n.left, n.key, n.right, key, right);
    }
    return new Node(red, l, key, right);
  }
  Node withRight(Node r) {
    if (!red && r.red) {
      if (r.left instanceof Node n && n.red) return rotated(left, key, n.left, n.key, n.right, r.key, r.right);
      if (r.right instanceof Node n && n.red) return rotated(left, key, r.left, r.key, n.left, n.key, n.right);
    }
    return new Node(red, left, key, r);
  }
  Node add(int k) { return k < key ? withLeft(left.add(k)) : key < k ? withRight(right.add(k)) : this; }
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
  public static void main(String[] args) throws java.io.IOException {
    Dice dice = new Dice();
    Tree tree = new Tree();
    int hits = 0;
    for (int left = Integer.parseInt(new String(System.in.readAllBytes()).trim()); left > 0; left--) {
      tree = tree.insert(dice.draw(30000));
      if (tree.contains(dice.draw(60000))) hits++;
    }
    System.out.println(tree.size() + " " + tree.height() + " " + hits);
  }
}
