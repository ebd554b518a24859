import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FileFormatFactory;
import org.apache.paimon.format.avro.AvroFileFormat;

/** A format plug-in that only Paimon's reader can know. */
public final class InHouseFormat implements FileFormatFactory {
  @Override
  public String identifier() {
    return "inhouse";
  }

  @Override
  public FileFormat create(FormatContext context) {
    return new AvroFileFormat(context);
  }
}
