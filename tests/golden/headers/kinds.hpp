namespace lib {
template <class T> class Stack {
public:
    unsigned size() const { return count; }
    T &operator[](unsigned index) { return items[index]; }
    /// Adds on top.
    void push(T item) { items[count++] = item; }
    void drop() { --count; }
private:
    T items[8]{};
    unsigned count = 0;
};
}
