// The links of objects that pass to C++, and may outlive their wrappers.
#include "lifetimes/links.hpp"
#include "lifetimes/workers.hpp"

namespace bindsmith {
namespace {

Node &copy_edges(const Node &from, Node &to) {
    if (from.links())
        for (auto &[key, edge] : *from.links())
            if (!edge.is_shared_back()) add_link(to, edge.target(), key.address, key.number, edge.basis());
    for (const Edge &edge : from.owners())
        if (!edge.is_shared_back()) add_link(to, edge.target());
    return to;
}

}  // namespace

void Graph::sweep_orphans() {
    for (Orphan &orphan : std::exchange(orphans, {}))
        if (orphan.object.expired()) delete_node(orphan.links);
        else orphans.push_back(std::move(orphan));
    std::vector<const void *> objects;  // dropping a link may run code that changes the table
    for (auto &[object, entry] : until_freed) objects.push_back(object);
    for (const void *object : objects) find_node_until_freed(object);
    orphans_after_sweep = orphans.size() + until_freed.size();
}

Node *Graph::find_node_until_freed(const void *object) {
    auto found = until_freed.find(object);
    if (found == until_freed.end()) return nullptr;
    if (!found->second.watchpoint.is_tripped()) return &found->second.links;
    auto entry = until_freed.extract(found);
    entry.mapped().watchpoint.clear();
    Links *links = entry.mapped().links.link_table;
    // Its destructor has run, but an outer call may have read a pointer out of it.
    while (links && !links->empty()) remove_link(entry.mapped().links, links->begin()->first);
    drop_links(entry.mapped().links);
    return nullptr;
}

Node &Graph::node_until_freed(const void *object) {
    if (orphans.size() + until_freed.size() > 2 * orphans_after_sweep) sweep_orphans();
    if (Node *known = find_node_until_freed(object)) return *known;
    UntilFreed &entry = until_freed[object];
    entry.watchpoint.set(object, Watchpoint::Role::cursor);
    return entry.links;
}

// Nothing tells when C++ drops its last share, so the list is swept when it has doubled, and by the collector.
void Graph::orphan(const Node &node, const void *object, std::weak_ptr<void> share) {
    if (!node.link_count() && !node.owners()) return;
    if (share.expired()) return void(copy_edges(node, node_until_freed(object)));
    if (orphans.size() + until_freed.size() > 2 * orphans_after_sweep) sweep_orphans();
    orphans.push_back({std::move(share), &copy_edges(node, *new Node)});
}

static void relate(Object *receiver, Object *given) {
    if (!receiver || !wrapper_of(receiver)) return;
    join_groups(receiver, given);
    share_started_thread(receiver, *wrapper_of(given));
}

void Graph::note_transfer(const Value &argument, const Node &node, Passing passing) {
    bool is_moved = passing == Passing::moved;
    bool has_edges = passing != Passing::with_instance && (node.owners() || (is_moved && node.link_count()));
    if (!has_edges && !globals->has_groups) return;
    if (!this_thread().calls) return is_moved ? orphan(node, argument.pointer) : void();
    // Only a constructor's receiver is not known yet.
    if (const RunningCall *call = this_thread().call; !has_edges && call && call->overload &&
                                                       !(call->overload->flags & Overload::constructs))
        return relate(call->values->source, argument.source);
    Transfer &transfer = transfers.emplace_back(Transfer{&argument, Py_NewRef(argument.source)});
    transfer.is_shared = passing == Passing::shared;
    if (is_moved && has_edges) {
        transfer.moved = new UntilFreed;  // the call itself may free it
        transfer.moved->watchpoint.set(argument.pointer, Watchpoint::Role::cursor);
        copy_edges(node, transfer.moved->links);
    }
    globals->has_pending_work = true;
}

void Graph::finish_transfers(const Value *arguments, Object *receiver) {
    if (transfers.empty()) return;
    std::vector<Transfer> noted = std::move(transfers);
    for (const Transfer &transfer : noted) {
        bool is_of_this_call = transfer.argument > arguments && transfer.argument <= arguments + max_arity &&
                               transfer.argument->source == transfer.instance;
        if (!is_of_this_call && calls_in_progress()) {
            transfers.push_back(transfer);
            continue;
        }
        if (is_of_this_call && globals->has_groups) relate(receiver, transfer.instance);
        if (std::unique_ptr<UntilFreed> moved{transfer.moved}) {
            bool was_declined = wrapper_of(transfer.instance)->is_root();
            if (was_declined) move_links(moved->links, transfer.instance);
            else if (is_of_this_call && receiver) move_links(moved->links, receiver);
            else if (!moved->watchpoint.is_tripped()) orphan(moved->links, moved->watchpoint.address());
            // A call that frees what it is given may first have copied it somewhere.
            else if (can_be_duplicated(wrapper_of(transfer.instance)->type())) move_links(moved->links, nullptr);
            moved->watchpoint.clear();
            drop_links(moved->links);
        } else if (is_of_this_call && receiver && transfer.is_shared) {
            // An owner that now shares its own borrower must not be kept for it: neither would ever die.
            for (Edge *edge = wrapper_of(transfer.instance)->first_owner; edge; edge = edge->next_owner)
                for_each_root(receiver, [&](Object *root) { edge->shared_back |= edge->to == root; });
        }
        release(transfer.instance);
    }
    if (transfers.empty()) noted.clear(), transfers.swap(noted);  // for its memory
}

}  // namespace bindsmith
