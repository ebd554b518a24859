// A C host's file system, memory accounting and credentials.

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <list>
#include <thread>
#include <vector>

#include "checks.h"

namespace {

namespace fs = std::filesystem;

struct Host {
  PaimonScanHost callbacks{};
  std::thread::id thread = std::this_thread::get_id();
  std::atomic<int> drops{0};
  std::atomic<size_t> held{0}, granted{0};
  int reads = 0;
  std::list<std::string> names;
  std::vector<PaimonScanEntry> entries;

  Host() {
    callbacks.struct_size = sizeof callbacks;
    callbacks.context = this;
    callbacks.drop = [](void* self) { static_cast<Host*>(self)->drops++; };
  }

  // The last read may end after the scan is closed.
  ~Host() {
    for (int round = 0; drops == 0 && round < 6000; round++) usleep(10'000);
    CHECK(drops == 1 && held == 0);
  }

  static Host& on_scan_thread(void* self) {
    Host& host = *static_cast<Host*>(self);
    CHECK(host.thread == std::this_thread::get_id() && host.drops == 0);
    return host;
  }

  static std::string local(const std::string& path) { return path.substr(has(path, "hostfs://") ? 9 : 0); }

  void serve_files(uint64_t mode) {
    callbacks.read_mode = mode;
    callbacks.read = [](void* self, const PaimonScanRange* ranges, size_t count, PaimonScanError*) {
      on_scan_thread(self).reads++;
      for (auto range = ranges; range < ranges + count; range++) {
        CHECK(file(local(range->path)).copy(reinterpret_cast<char*>(range->buffer), range->size, range->offset) ==
              range->size);
      }
      return PAIMON_SCAN_OK;
    };
    callbacks.size = [](void* self, const char* path, uint64_t* size, PaimonScanError*) {
      on_scan_thread(self);
      if (!fs::is_regular_file(local(path))) return PAIMON_SCAN_NOT_FOUND;
      *size = fs::file_size(local(path));
      return PAIMON_SCAN_OK;
    };
    callbacks.list = [](void* self, const char* folder, const PaimonScanEntry** out, size_t* count, PaimonScanError*) {
      Host& host = on_scan_thread(self);
      host.names.clear();
      host.entries.clear();
      std::error_code absent;
      for (auto& child : fs::directory_iterator(folder, absent)) {
        const char* name = host.names.emplace_back(child.path().filename()).c_str();
        host.entries.push_back({name, child.is_directory() ? 0 : child.file_size(), 0, child.is_directory()});
      }
      *out = host.entries.data();
      *count = host.entries.size();
      return PAIMON_SCAN_OK;
    };
  }

  void count_memory() {
    callbacks.reserve = [](void* self, size_t bytes) {
      static_cast<Host*>(self)->held += bytes;
      static_cast<Host*>(self)->granted += bytes;
      return true;
    };
    callbacks.release = [](void* self, size_t bytes) { static_cast<Host*>(self)->held -= bytes; };
  }

  PaimonScanOptions options() { return with(nullptr, &callbacks); }
};

void a_host_reads_what_its_mode_says() {
  int64_t all = rows_of(open_scan());
  struct Case {
    uint64_t mode;
    const char* split;
    bool is_asked;
  };
  for (Case it : {Case{PAIMON_SCAN_READ_ALWAYS, "split-0", true}, Case{PAIMON_SCAN_READ_AS_FALLBACK, "split-0", false},
                  Case{PAIMON_SCAN_READ_AS_FALLBACK, "on-host", true}}) {
    Host host;
    host.serve_files(it.mode);
    CHECK(rows_of(open_scan(host.options(), it.split)) == all);
    CHECK((host.reads > 0) == it.is_asked);
  }
  Host host;
  host.serve_files(PAIMON_SCAN_READ_ALWAYS);
  CHECK(rows_of(open_scan(host.options(), "branches-split", "branches.json")) == 2);
}

void a_failed_read_keeps_its_status_and_words() {
  Host host, careless;
  host.serve_files(PAIMON_SCAN_READ_ALWAYS);
  host.callbacks.read = [](void*, const PaimonScanRange*, size_t, PaimonScanError* error) {
    std::strcpy(error->message, "the volume is gone");
    return PAIMON_SCAN_NOT_FOUND;
  };
  FAILS(drain(open_scan(host.options())), NOT_FOUND, "the volume is gone");

  careless.serve_files(PAIMON_SCAN_READ_ALWAYS);
  careless.callbacks.read = [](void*, const PaimonScanRange*, size_t, PaimonScanError* error) {
    std::memset(error->message, 'x', sizeof error->message);
    return -1;
  };
  FAILS(drain(open_scan(careless.options())), IO, "xxx");
}

void a_host_is_charged_and_may_refuse() {
  Host host, refusing;
  host.count_memory();
  CHECK(rows_of(open_scan(host.options())) > 0 && host.granted > 0);
  refusing.count_memory();
  refusing.callbacks.reserve = [](void*, size_t) { return false; };
  FAILS(drain(open_scan(refusing.options())), MEMORY, "the host refused");
}

void a_host_is_dropped_when_a_call_fails() {
  auto check = [](Host& host) {
    PaimonScanOptions options = host.options();
    return paimon_scan_open(0, nullptr, 0, &options, nullptr, &error);
  };
  Host whole, half;
  whole.count_memory();
  FAILS(check(whole), INVALID, "NULL");
  half.count_memory();
  half.callbacks.release = nullptr;
  PaimonScanOptions options = half.options();
  FAILS(paimon_scan_check(0, {}, &options, &error), INVALID, "together");
}

// Refuses every request, on a port of its own, and keeps them.
struct RefusingStore {
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  std::string endpoint, requests;
  std::thread thread;

  RefusingStore() {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto any = reinterpret_cast<sockaddr*>(&address);
    CHECK(bind(listener, any, size) == 0 && listen(listener, 64) == 0 && getsockname(listener, any, &size) == 0);
    endpoint = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread = std::thread([this] {
      for (int client; (client = accept(listener, nullptr, nullptr)) >= 0; close(client)) {
        std::string request, answer = "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
        for (char byte; !has(request, "\r\n\r\n") && read(client, &byte, 1) == 1;) request += byte;
        requests += request;
        send(client, answer.data(), answer.size(), MSG_NOSIGNAL);
      }
    });
  }

  void stop() {
    shutdown(listener, SHUT_RDWR);
    thread.join();
    close(listener);
  }
};

void refused_credentials_are_asked_for_again() {
  RefusingStore store;
  Host host;
  host.callbacks.credentials = [](void* self, const char* path, bool refused, PaimonScanCredentials* answer,
                                  PaimonScanError*) {
    static const PaimonScanOption first[] = {{"s3.access-key", "FIRST"}, {"s3.secret-key", "hush1"}};
    static const PaimonScanOption second[] = {{"s3.access-key", "SECOND"}, {"s3.secret-key", "hush2"}};
    Host::on_scan_thread(self);
    CHECK(has(path, "s3://bucket"));
    *answer = {refused ? second : first, 2, 0};
    return PAIMON_SCAN_OK;
  };
  PaimonScanOption storage[] = {{"s3.endpoint", store.endpoint.c_str()},
                                {"s3.path.style.access", "true"},
                                {"s3.access-key", "STATIC"},
                                {"s3.secret-key", "hush0"},
                                {"s3.region", nullptr}};
  FAILS(drain(open_scan({sizeof(PaimonScanOptions), storage, 5, nullptr, &host.callbacks}, "on-s3")), DENIED, "bucket");
  CHECK(!has(error.message, "hush"));
  store.stop();
  CHECK(has(store.requests, "=FIRST/") && has(store.requests, "=SECOND/") && !has(store.requests, "STATIC"));
}

}  // namespace

int main() {
  for (auto test : {a_host_reads_what_its_mode_says, a_failed_read_keeps_its_status_and_words,
                    a_host_is_charged_and_may_refuse, a_host_is_dropped_when_a_call_fails,
                    refused_credentials_are_asked_for_again}) {
    test();
    CHECK(paimon_scan_open_handles() == 0);
  }
}
