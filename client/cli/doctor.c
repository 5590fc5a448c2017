// `ltod doctor`: what is wrong with this toolchain, and with a build's bitcode.
#include "client/doctor/doctor.h"
#include "client/cli/cli.h"
#include "client/cli/json.h"
#include "common/base/display.h"

int doctor_command(struct cli *cli, struct error *err) {
  if (cli_parse(cli, NULL, err) < 0)
    return -1;
  struct doctor doctor = {cli->arena, &cli->settings};
  doctor_check_toolchain(&doctor);
  if (cli->operands.count)
    doctor_check_bitcode(&doctor, cli->operands.at);
  int status = 0;
  FOR_EACH (finding, doctor.findings.checks) {
    if (strcmp(finding->status, DOCTOR_ERROR) == 0)
      status = CLI_FAILED;
    if (cli->json)
      continue;
    display_line(stdout, "%-7s  %-15s  %s", finding->status, finding->check,
                 finding->detail);
    if (*finding->advice)
      display_line(stdout, "%26s%s", "", finding->advice);
  }
  if (cli->json)
    json_print(json_of_record(&findings_schema, &doctor.findings));
  return status;
}
