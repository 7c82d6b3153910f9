"""The client of a p2o-server."""

from __future__ import annotations

from typing import TYPE_CHECKING

from p2o_client._checkpoint_options import CheckpointOptions, checkpoint_options_to_json
from p2o_client._checkpoint_outputs import CheckpointDestination
from p2o_client._credentials import Credentials
from p2o_client._options import ConvertOptions, InspectOptions, options_to_json
from p2o_client._outputs import deliver
from p2o_client._results import Capabilities, CheckpointReport, Inspection, Report
from p2o_client._sources import AnyPath, File, Model

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Client:
    """A connection to p2o-server at HOST:PORT, which threads may share. It needs `p2o-client[remote]`.

    Files are streamed in both directions. An unreachable server is tried five times, and a busy one for
    30 seconds or until `timeout`, which covers all attempts of a call. A job whose server is lost is tried
    once more. The other options are p2o-client's flags of the same names.
    """

    def __init__(
        self,
        address: str,
        *,
        timeout: float | None = None,
        token_file: AnyPath | None = None,
        tls: bool = False,
        tls_ca: AnyPath | None = None,
        tls_cert: AnyPath | None = None,
        tls_key: AnyPath | None = None,
        insecure: bool = False,
    ) -> None:
        try:
            from p2o_client._remote import Remote
        except ModuleNotFoundError as missing:
            raise ImportError(f"{missing}. Calling a server needs the extra p2o-client[remote].") from missing
        self._remote = Remote(address, Credentials(token_file, tls, tls_ca, tls_cert, tls_key, insecure))
        self._timeout = timeout
        self.credential_files = self._remote.credential_files
        """No result replaces these."""

    def convert(
        self,
        model: Model,
        output: AnyPath | None = None,
        *,
        params: File | None = None,
        weights: Model | None = None,
        calibration_file: AnyPath | None = None,
        force: bool = False,
        timeout: float | None = None,
        **options: Unpack[ConvertOptions],
    ) -> Report:
        """As `p2o_client.convert`. Memory stays bounded if there is an `output`."""
        json = options_to_json(options)
        seconds = self._timeout if timeout is None else timeout
        return deliver(
            lambda to: self._remote.convert(model, params, weights, to, json, seconds),
            output,
            calibration_file,
            force,
        )

    def convert_checkpoint(
        self,
        source: Model,
        output: AnyPath,
        *,
        force: bool = False,
        timeout: float | None = None,
        **options: Unpack[CheckpointOptions],
    ) -> CheckpointReport:
        """As `p2o_client.convert_checkpoint`. All of a folder is uploaded, so name one step among many."""
        json = checkpoint_options_to_json(options, output)
        seconds = self._timeout if timeout is None else timeout
        to = CheckpointDestination.of(output, force, options)
        return self._remote.convert_checkpoint(source, to, json, seconds)

    def inspect(
        self,
        model: Model,
        *,
        tensors: bool = False,
        timeout: float | None = None,
        **options: Unpack[InspectOptions],
    ) -> Inspection:
        """As `p2o_client.inspect`."""
        json = options_to_json(options, InspectOptions)
        return self._remote.inspect(model, tensors, json, self._timeout if timeout is None else timeout)

    def capabilities(self, *, timeout: float | None = None) -> Capabilities:
        """What the server converts, and its limits."""
        return self._remote.capabilities(self._timeout if timeout is None else timeout)

    def close(self) -> None:
        self._remote.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
