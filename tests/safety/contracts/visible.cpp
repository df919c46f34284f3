#include "visible.hpp"

namespace lib {
struct Engine::Impl { Item *config; Listener *listener = nullptr; };
Engine::Engine(Item *config) : impl(new Impl{config}) {}
Engine::~Engine() = default;
void Engine::listen(Listener &listener) { impl->listener = &listener; }
int Engine::weigh(Item *item) { return item->value + impl->config->value; }
int Engine::read() const { return impl->config->value; }
int Engine::run() { return impl->listener->notify(); }
}
