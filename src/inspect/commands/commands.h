// The commands of `bromo`. Each prints its result, or fails with the cause.
#pragma once

#include <cstdint>
#include <string>

namespace bromo::inspect {

// What the command line says. Each command takes only some of it.
struct Request {
  std::string target;
  std::string subject;  // A class, an address, a method, or a second target.
  std::string file;
  bool json = false;
  bool force = false;
  bool all = false;
  bool clear = false;

  bool locals = false;
  bool native = false;
  bool virtual_threads = false;

  double min_percent = 1;
  uint32_t depth = 10;
  uint32_t paths = 3;
  uint32_t elements = 100;
  uint32_t rows = 10;

  std::string event = "cpu";
  uint32_t seconds = 30;
  uint32_t hertz = 100;
};

void show_threads(const Request& request);
void show_histogram(const Request& request);
void show_retained(const Request& request);
void show_suspects(const Request& request);
void show_comparison(const Request& request);
void show_paths(const Request& request);
void show_object(const Request& request);
void show_regions(const Request& request);
void show_code(const Request& request);
void write_dump(const Request& request);
void write_report(const Request& request);
void write_recording_page(const Request& request);
void recover_recording(const Request& request);
void write_profile(const Request& request);
void show_or_clear_cache(const Request& request);

}  // namespace bromo::inspect
