// The links of objects that pass to C++, and may outlive their wrappers.
#include "lifetimes/links.hpp"

namespace bindsmith {
namespace {

// A node on its own that keeps all that this one does.
Node *copy_edges(const Node &node) {
    Node *copy = new Node;
    if (node.links())
        for (auto &[key, edge] : *node.links())
            if (!edge.is_shared_back()) add_link(*copy, edge.target(), key.address, key.number);
    for (const Edge &edge : node.owners())
        if (!edge.is_shared_back()) add_link(*copy, edge.target());
    return copy;
}

void hand_to(Object *keeper, Node *node) {
    move_links(*node, keeper);
    graph->delete_node(node);
}

}  // namespace

void Graph::sweep_orphans() {
    for (Orphan &orphan : std::exchange(orphans, {}))
        if (orphan.object.expired()) delete_node(orphan.links);
        else orphans.push_back(std::move(orphan));
    orphans_after_sweep = orphans.size();
}

// Nothing tells when C++ drops its last share, so the list is swept when it has doubled, and by the collector.
void Graph::orphan(const Node &node, std::weak_ptr<void> object) {
    if (!node.link_count() && !node.owners()) return;
    if (object.expired()) return hand_to(nullptr, copy_edges(node));
    if (orphans.size() > 2 * orphans_after_sweep) sweep_orphans();
    orphans.push_back({std::move(object), copy_edges(node)});
}

void Graph::note_transfer(const Value &argument, const Node &node, Passing passing) {
    bool is_moved = passing == Passing::moved;
    if (!node.owners() && !(is_moved && node.link_count())) return;
    if (!globals->calls) return is_moved ? orphan(node, {}) : void();
    transfers.push_back({&argument, Py_NewRef(argument.source), is_moved ? copy_edges(node) : nullptr});
    globals->has_pending_work = true;
}

void Graph::finish_transfers(const Value *arguments, Object *receiver) {
    for (const Transfer &transfer : std::exchange(transfers, {})) {
        bool is_of_this_call = transfer.argument > arguments && transfer.argument <= arguments + max_arity &&
                               transfer.argument->source == transfer.instance;
        if (!is_of_this_call && globals->calls) {
            transfers.push_back(transfer);
            continue;
        }
        if (transfer.links) {
            hand_to(is_of_this_call ? receiver : nullptr, transfer.links);
        } else if (is_of_this_call && receiver) {
            // An owner that now shares its own borrower must not be kept for it: neither would ever die.
            for (Edge *edge = wrapper_of(transfer.instance)->first_owner; edge; edge = edge->next_owner)
                for_each_root(receiver, [&](Object *root) { edge->shared_back |= edge->to == root; });
        }
        release(transfer.instance);
    }
}

}  // namespace bindsmith
