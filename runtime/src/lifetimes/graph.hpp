// The graph of what keeps what alive. Only Graph changes it.
//
// An edge is a strong reference from a node to any Python object, and is of one of two kinds:
//   - to an owner: the source's object lies in, or depends on, the target's. The source is a borrower.
//   - a link: the source's object has a pointer to the target's. The source is a keeper.
//
// Invariants, which check_invariants verifies:
//   G1. A node's dependents are exactly the edges that point at it.
//   G2. Edges to owners form no cycle.
//   G3. An instance with edges is tracked by the cycle collector.
//   G4. An open wrapper never borrows from one whose object is gone.
//   G5. Only wrappers that are no longer open wait in the closing queue.
#pragma once
#include <functional>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "platform/watchpoints.hpp"
#include "threads/turns.hpp"

namespace bindsmith {

class MemberWatch;
class Node;
class Wrapper;
struct LinkKey;

// How sure it is that a keeper points at a link's target, weakest first. In a cycle, the surer links order destructors.
enum class Basis : unsigned char {
    guess,
    likely,  // it is one of several, of which some do
    firm,
    seen,  // one of its own words pointed there when the link was made
};

class Edge {
public:
    Node &source() const { return *from; }
    Object *target() const { return to; }
    bool is_link() const { return link; }
    const LinkKey &key() const;                          // of a link
    Basis basis() const { return sureness; }
    bool is_shared_back() const { return shared_back; }  // the target may own the source, or keeps it

private:
    friend class Graph;
    friend class Node;
    Node *from = nullptr;
    Object *to = nullptr;
    Edge *next_dependent, **previous_dependent;  // the second is null if the target has no node
    Edge *next_owner;
    bool link, shared_back;
    Basis sureness;

public:
    mutable bool
        was_missed;  // by the last search for pointers to its target (containers/streaming.cpp), or overwritten
};

// A list of edges, newest first, for a range-based `for`.
template <Edge *Edge::*next> class Edges {
public:
    explicit Edges(const Edge *first) : edge(first) {}
    const Edge &operator*() const { return *edge; }
    const Edge *operator->() const { return edge; }
    Edges &operator++() { return edge = edge->*next, *this; }
    explicit operator bool() const { return edge; }
    bool operator!=(std::nullptr_t) const { return edge; }
    Edges begin() const { return *this; }
    std::nullptr_t end() const { return nullptr; }
    bool has_one() const { return edge && !(edge->*next); }

private:
    const Edge *edge;
};

// A link with a number is keyed by the address of the object that has the pointer; any other by its target, with zero.
struct LinkKey {
    const void *address;
    unsigned number;

    bool operator==(const LinkKey &other) const { return address == other.address && number == other.number; }
    Size operator()(const LinkKey &key) const noexcept { return reinterpret_cast<Size>(key.address) + key.number; }
};
using Links = std::unordered_map<LinkKey, Edge, LinkKey>;
// The first member of the edge's map entry.
inline const LinkKey &Edge::key() const { return reinterpret_cast<const LinkKey *>(this)[-1]; }

// Every Wrapper is one. A node on its own holds links for an object that has no wrapper.
class Node {
public:
    explicit Node(Object *self = nullptr, bool is_tracked = false) : self(self), tracked(is_tracked) {}

    auto owners() const { return Edges<&Edge::next_owner>(first_owner); }
    auto dependents() const { return Edges<&Edge::next_dependent>(first_dependent); }
    const Links *links() const { return link_table; }  // null if it never had any
    Size link_count() const;
    bool is_tracked() const { return tracked; }
    bool is_visited() const { return visited; }  // by a Graph::Dependents that is alive

    Object *const self;  // the Python instance; null for a node on its own

private:
    friend class Graph;
    Edge *first_owner = nullptr, *first_dependent = nullptr;
    Links *link_table = nullptr;
    Edge inline_edge;  // saves an allocation for the first owner
    bool tracked, visited = false, queued = false;
};

// The runtime lock guards it, and every node.
class Graph {
public:
    static void add_owner(Wrapper &borrower, Object *owner);
    void drop_newest_owner(Node &);
    void drop_owners(Node &);
    static std::vector<Ref> borrowers(const Node &);  // held, since acting on one changes the edges

    void set_link(Node &keeper, LinkKey, Object *target, Basis = Basis::firm);
    // Such a link ends with the keeper's wrapper, or neither object would die, and does not order their destructors.
    static void mark_shared_back(Node &keeper, Object *target);
    void remove_link(Node &keeper, LinkKey);
    void drop_links(Node &keeper);
    // The caller holds a reference to the target.
    static void drop_links_to(Node &target, const std::function<bool(const Edge &)> &stays);
    void delete_node(Node *);                 // one on its own
    // Calls `visit` for the target of each edge, as tp_traverse does.
    static int traverse(const Node &, visitproc visit, void *argument);
    static void track(Node &);
    static void untrack(Node &);  // its instance is dying

    // Drops a reference without deep recursion. The end of a link may let a closing target be destroyed.
    void release(Object *target, bool was_link = false) {
        if (!was_link && Py_REFCNT(target) > 1) Py_DECREF(target);
        else release_carefully({target, was_link});
    }

    // The same for the target of a link that was replaced: a call in progress may have read the pointer already.
    void release_after_calls(Object *target, const Node &keeper);
    // While it lives, one of the calls in progress has left C++, and uses nothing.
    struct Returning {
        Thread &thread = this_thread();
        Returning() { ++thread.returning_calls; }
        ~Returning() { --thread.returning_calls; }
    };
    void release_held();  // those that no call in progress can be using
    bool has_held() const { return !held.empty(); }

    // A wrapper and all that depend on it, the outermost first. They are held and marked as visited while it lives.
    class Dependents {
    public:
        enum Through { owners, owners_and_links };
        Dependents(Wrapper &, Through = owners);
        ~Dependents();
        auto begin() const { return wrappers.begin(); }
        auto end() const { return wrappers.end(); }
        bool are_pinned() const;
        bool are_kept() const;  // by a node that is not among them

    private:
        std::vector<Wrapper *> wrappers;
    };

    // The closing queue has the wrappers that were closed during a call. It holds no references.
    void enqueue(Wrapper &);
    void dequeue(Wrapper &);
    const std::vector<Wrapper *> &queued() const { return closing_queue; }

    // ---- transfers.cpp: the links of objects that pass to C++, and may outlive their wrappers ----

    // Keeps all that the wrapper keeps, until the share expires; or, if it is empty, until the object is freed.
    void orphan(const Node &, const void *object, std::weak_ptr<void> share = {});
    // Holds links until the object is freed. It must not be one that C++ could move elsewhere first.
    Node &node_until_freed(const void *object);
    Node *find_node_until_freed(const void *object);
    void sweep_orphans();  // drops those whose object has expired, or has been freed
    // When the argument's call returns, its receiver takes over the links of an object that was moved.
    enum class Passing { moved, shared, with_instance };  // the last lives on, with its edges
    void note_transfer(const Value &argument, const Node &, Passing);
    void finish_transfers(const Value *arguments, Object *receiver);
    bool has_transfers() const { return !transfers.empty(); }

    const char *broken_invariant(const Wrapper &) const;  // invariants.cpp; null if G1 to G5 hold for it

    // Those with listed links (listing.hpp), each with how many links it had after its last sweep.
    std::unordered_map<Node *, Size> listing_keepers;
    struct Streaming {
        std::set<const void *> keepers;  // the nodes that have had a presumed_link
        Size bytes = 0, allowance = 0;   // kept since the last search, and until the next
        bool has_grown = false;          // by a link that `bytes` has yet to count
    } streaming;
    std::unordered_set<Wrapper *> thread_starters;  // those with Extras::thread
    MemberWatch *member_watches = nullptr;  // those that use the quarantine
    bool has_doubts = false;                // some wrapper is or was doubtful
    Size unchecked_counts = 0;              // of all wrappers; see field_counts.hpp
    Node permanent;  // holds the links that have no Python-owned keeper

private:
    struct Release {
        Object *target;
        bool was_link;
    };
    struct Orphan {
        std::weak_ptr<void> object;
        Node *links;
    };
    struct UntilFreed {
        Watchpoint watchpoint;
        Node links;
    };
    struct Transfer {
        const Value *argument;
        Object *instance;
        UntilFreed *moved = nullptr;  // null if it was only shared
        bool is_shared = false;
    };

    static void attach(Edge &, Node &source, Object *target, bool is_link);
    static Object *detach(Edge &);  // returns the reference to the target
    void release_carefully(Release);

    unsigned release_depth = 0;
    std::vector<Release> postponed_releases;
    std::unordered_set<Object *> held;
    std::vector<Wrapper *> closing_queue;
    std::vector<Orphan> orphans;
    std::unordered_map<const void *, UntilFreed> until_freed;
    Size orphans_after_sweep = 0;
    std::vector<Transfer> transfers;
};
inline Graph *graph;  // shared like `globals`

}  // namespace bindsmith
