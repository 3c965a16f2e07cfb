public class Queue {
    static int made;
    String[] items = new String[2];
    int size;
    boolean isOpen = true;

    String take() {
        return items[--size];
    }

    public static void main(String[] arguments) {
        Queue queue = new Queue();
        made++;
        queue.items[queue.size++] = "une n\u00e9e".substring(4);
        char grade;
        if (queue.isOpen) grade = 'B'; else grade = 'F';
        System.out.println(queue.take() + grade);
        System.out.println(queue.take());
    }
}
